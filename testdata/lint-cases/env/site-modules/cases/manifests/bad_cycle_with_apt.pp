class cases::bad_cycle_with_apt {
  include apt
  package { 'curl': }
  apt::source { 'a': location => 'https://a.example.com', require => Package['curl'] }
  Class['apt::update'] -> Package <| |> # want ordering/cycle
}
