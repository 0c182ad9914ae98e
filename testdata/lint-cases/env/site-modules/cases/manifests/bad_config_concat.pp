class cases::bad_config_concat {
  concat { '/etc/keepalived/keepalived.conf': } # want ordering/config-before-package
  concat::fragment { 'global': target => '/etc/keepalived/keepalived.conf', content => "global_defs {}\n" }
  package { 'keepalived': ensure => installed }
}
