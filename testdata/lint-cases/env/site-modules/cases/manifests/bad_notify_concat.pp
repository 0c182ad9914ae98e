class cases::bad_notify_concat {
  package { 'sssd': }
  -> concat { '/etc/sssd/sssd.conf': } # want ordering/missing-notify
  -> service { 'sssd': ensure => running }
  concat::fragment { 'a': target => '/etc/sssd/sssd.conf', content => "[sssd]\n" }
}
