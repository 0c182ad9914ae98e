

file{'/a':ensure=>file,
owner=>root, mode=>'0644'}
file { '/b' : ensure   => file, }
file {
  '/c':
    ensure => file;
}
@@file { '/d':
}
file {
default: mode=>'0644';
'/e':
ensure=>file,owner=>root;

# The last one.
'/f':
ensure=>absent,
;
'/g': ;
}
package { ['a',
'b']:
ensure => installed }
package {
[
'a',
]:
ensure => installed
}
File{owner=>root,
group=>root}
File['/a'] { tag+>a,
* => $more }
File<|tag=='a'and(title!='b')|>{mode=>'0600'}
Host<<||>>
Package['a']->
Service['a'] ~>

exec { 'b': }
