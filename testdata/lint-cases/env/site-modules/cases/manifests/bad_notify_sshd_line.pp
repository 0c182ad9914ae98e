class cases::bad_notify_sshd_line {
  file_line { 'no-root': # want ordering/missing-notify
    path => '/etc/ssh/sshd_config',
    line => 'PermitRootLogin no',
  }
  service { 'sshd': ensure => running }
}
