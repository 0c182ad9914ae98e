# @summary Balances over the members that the web servers export.
class shop::lb {
  include haproxy

  haproxy::listen { 'shop':
    ipaddress => $facts['networking']['ip'],
    ports     => [80],
  }

  Host <<| tag == 'shop' |>>

  $servers = puppetdb_query('inventory[certname] { facts.role = "web" order by certname }')
  file { '/etc/shop-servers':
    content => $servers.map |$row| { "${row['certname']}\n" }.join,
  }
}
