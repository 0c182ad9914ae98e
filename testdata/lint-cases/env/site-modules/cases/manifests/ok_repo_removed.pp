class cases::ok_repo_removed {
  include apt
  apt::source { 'mongodb': ensure => absent, location => 'https://repo.example.com/mongodb' }
  package { 'mongodb-clients': }
}
