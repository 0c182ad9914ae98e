# The load balancer.
class profile::lb {
  package { 'haproxy':
    ensure => installed,
  }
  -> service { 'haproxy':
    ensure => running,
  }

  Profile::Backend <<| |>>
}
