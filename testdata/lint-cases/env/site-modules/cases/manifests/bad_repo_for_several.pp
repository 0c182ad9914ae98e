class cases::bad_repo_for_several {
  include apt
  apt::source { 'internal': location => 'https://apt.example.com/internal' }
  package { ['acme-agent', 'acme-cli']: } # want ordering/repo-after-package
}
