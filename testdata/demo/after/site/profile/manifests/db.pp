# The database and its nightly backup.
class profile::db (
  String $backup_password,
) {
  $shared_buffers = profile::megabytes($facts['memory']['system']['total_bytes'] / 4)

  package { 'postgresql':
    ensure => installed,
  }

  file { '/etc/postgresql/tuning.conf':
    content => "shared_buffers = ${shared_buffers}\n",
    require => Package['postgresql'],
    before  => Service['postgresql'],
  }

  file { '/etc/backup.conf':
    content => "user = backup\npassword = ${backup_password}\nkeep_days = 14\n",
    mode    => '0600',
  }

  service { 'postgresql':
    ensure  => running,
    require => Package['postgresql'],
  }
}
