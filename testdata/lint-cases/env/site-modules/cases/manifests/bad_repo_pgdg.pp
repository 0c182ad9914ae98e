class cases::bad_repo_pgdg {
  include apt
  apt::source { 'pgdg': location => 'https://apt.postgresql.org/pub/repos/apt', release => 'bookworm-pgdg' }
  package { 'postgresql-16': } # want ordering/repo-after-package
}
