"""Reading the files one by one, in worker processes if there are many, for the database's inputs."""
