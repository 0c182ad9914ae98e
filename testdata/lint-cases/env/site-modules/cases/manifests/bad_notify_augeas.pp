class cases::bad_notify_augeas {
  package { 'openssh-server': }
  augeas { 'sshd': context => '/files/etc/ssh/sshd_config', changes => 'set PermitRootLogin no', require => Package['openssh-server'] } # want ordering/missing-notify
  service { 'ssh': ensure => running, require => Package['openssh-server'] }
}
