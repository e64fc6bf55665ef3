"""From measurements to a `Geometry`, by a recipe that is stored as data. No label is seen here."""
