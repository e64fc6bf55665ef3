"""A fitted model: the one place where labels, a preparation and a method become answers."""
