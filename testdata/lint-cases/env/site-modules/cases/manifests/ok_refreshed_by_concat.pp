class cases::ok_refreshed_by_concat {
  concat { '/etc/aliases': } ~> exec { '/usr/bin/newaliases': refreshonly => true }
  concat::fragment { 'root': target => '/etc/aliases', content => "root: a\n" }
}
