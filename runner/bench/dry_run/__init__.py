"""`runner bench --dry-run`: what a bench would play, ask and cost. Nothing here deals, asks a model or writes."""
