"""An attribute of a receiver whose type is unknown. A wrong jump costs more than none, so it takes good evidence."""
