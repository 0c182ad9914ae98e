class cases::bad_repo_no_update {
  include apt
  apt::source { 'docker': location => 'https://download.example.com/debian', repos => 'stable' }
  package { 'docker-ce': require => Apt::Source['docker'] } # want ordering/repo-after-package
}
