"""`python -m server`, for starting the board as a child process."""

from server.cli import main

if __name__ == "__main__":
    main(prog_name="server")
