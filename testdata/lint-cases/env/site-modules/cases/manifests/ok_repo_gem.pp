class cases::ok_repo_gem {
  include apt
  apt::source { 'redis': location => 'https://packages.example.com/deb' }
  package { 'redis': provider => gem }
}
