class cases::ok_repo_backports {
  include apt
  apt::source { 'backports': location => 'https://deb.example.com/debian', release => 'bookworm-backports' }
  package { 'strace': }
}
