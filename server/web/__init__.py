"""The pages: templates, a style sheet and their routes."""
