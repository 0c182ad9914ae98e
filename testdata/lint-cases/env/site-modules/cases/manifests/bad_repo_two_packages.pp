class cases::bad_repo_two_packages {
  include apt
  apt::source { 'docker': location => 'https://download.example.com/debian' }
  package { 'docker-ce': require => Class['apt::update'] }
  package { 'docker-compose-plugin': } # want ordering/repo-after-package
}
