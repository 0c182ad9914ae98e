class cases::ok_repo_and_distribution_package {
  include apt
  apt::source { 'grafana': location => 'https://apt.example.com/grafana' }
  package { 'grafana': require => Class['apt::update'] }
  package { 'fontconfig': }
}
