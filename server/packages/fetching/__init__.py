"""Getting the source of an installed package. Nothing else in bindnav touches the network."""
