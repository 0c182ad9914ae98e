class cases::ok_repo_prereq {
  include apt
  package { ['apt-transport-https', 'ca-certificates']: }
  -> apt::source { 'elastic': location => 'https://artifacts.example.com/apt', release => 'stable' }
  package { 'filebeat': require => Class['apt::update'] }
  package { 'htop': }
}
