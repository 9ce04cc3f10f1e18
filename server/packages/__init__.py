"""The packages that a project imports: where they are installed, and how their source is fetched."""
