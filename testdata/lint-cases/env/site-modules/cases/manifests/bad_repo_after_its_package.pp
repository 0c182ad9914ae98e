class cases::bad_repo_after_its_package {
  include apt
  package { 'nodejs': } # want ordering/repo-after-package
  -> apt::source { 'nodesource': location => 'https://deb.example.com/node_20.x' }
}
