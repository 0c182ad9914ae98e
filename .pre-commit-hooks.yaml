# Both hooks read the index themselves. pre-commit lists no deleted files, so they always run.
# They name no stages, since pre-commit 3.2 renamed those and each spelling fails or warns on the other side.
- id: puppet-impact
  name: puppet-impact
  description: Says which nodes the commit changes, and stops it if it breaks one.
  entry: puppet-impact hook
  language: golang
  pass_filenames: false
  always_run: true
  verbose: true

- id: puppet-impact-system
  name: puppet-impact
  description: The same, with the puppet-impact that is on the PATH, so Go is not needed.
  entry: puppet-impact hook
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
