class cases::bad_repo_beside_package {
  include apt
  apt::source { 'vendor': location => 'https://apt.example.com/tools', release => 'stable' }
  package { 'acme-agent': ensure => installed } # want ordering/repo-after-package
}
