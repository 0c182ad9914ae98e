# The first two hooks read the index themselves. pre-commit lists no deleted files, so they always run.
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

# These take the staged manifests as arguments, in one process, which uses all cores.
- id: puppet-impact-fmt
  name: puppet-impact fmt
  description: Lays out the manifests as Puppet's style guide does.
  entry: puppet-impact fmt
  language: golang
  files: \.pp$
  require_serial: true

- id: puppet-impact-fmt-system
  name: puppet-impact fmt
  description: The same, with the puppet-impact that is on the PATH.
  entry: puppet-impact fmt
  language: system
  files: \.pp$
  require_serial: true

- id: puppet-impact-style
  name: puppet-impact style
  description: Runs puppet-lint's checks on the manifests, with its flags and settings.
  entry: puppet-impact style
  language: golang
  files: \.pp$
  require_serial: true

- id: puppet-impact-style-system
  name: puppet-impact style
  description: The same, with the puppet-impact that is on the PATH.
  entry: puppet-impact style
  language: system
  files: \.pp$
  require_serial: true
