"""What goes into a paper: class shares, the columns that tell classes apart, and when to stop labeling."""
