# What Windows systems share.
env_windows_installdir: C:\Program Files\Puppet Labs\Puppet
id: NT AUTHORITY\SYSTEM
identity: {privileged: true, user: NT AUTHORITY\SYSTEM}
kernel: windows
kernelmajversion: "10.0"
kernelrelease: 10.0.20348
kernelversion: 10.0.20348
path: C:\Windows\system32;C:\Windows;C:\Windows\System32\WindowsPowerShell\v1.0;C:\Program Files\Puppet Labs\Puppet\bin
puppet_vardir: C:/ProgramData/PuppetLabs/puppet/cache
ruby: {platform: x64-mingw32, sitedir: C:/Program Files/Puppet Labs/Puppet/puppet/lib/ruby/site_ruby/3.2.0, version: 3.2.5}
service_provider: windows
system32: C:\Windows\system32
