"""The games that the board deals and referees itself, on a seed that it keeps until the end."""
