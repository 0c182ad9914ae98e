class cases::ok_notify_line_after_file {
  package { 'openssh-server': }
  -> file { '/etc/ssh/sshd_config': ensure => file, mode => '0600' }
  -> file_line { 'root': path => '/etc/ssh/sshd_config', line => 'PermitRootLogin no' }
  ~> service { 'ssh': ensure => running }
  file { '/etc/issue.net': content => "hi\n", before => Service['ssh'] }
}
