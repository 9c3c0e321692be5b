-- A baseline's or an agent's setup no longer depends on the build, so the entries that releases had split are joined.
-- The schema stays as it is: this migration's step in `steps.py` reads the transcripts and does the work.
SELECT;
