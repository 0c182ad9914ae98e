# What every machine has.
class profile::base (
  Array[String] $packages,
  Array[String] $time_servers,
  String        $chrony_conf,
) {
  package { $packages:
    ensure => installed,
  }

  file { '/etc/issue.net':
    source => 'puppet:///modules/profile/issue.net',
  }

  package { 'chrony':
    ensure => installed,
  }
  -> file { $chrony_conf:
    content => template('profile/chrony.conf.erb'),
  }
  ~> service { 'chronyd':
    ensure => running,
  }
}
