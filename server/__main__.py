from .frontends.cli import main

main(prog_name="bindnav")
