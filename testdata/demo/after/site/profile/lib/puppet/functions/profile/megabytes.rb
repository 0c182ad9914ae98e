# Writes a number of bytes as PostgreSQL's settings do.
Puppet::Functions.create_function(:'profile::megabytes') do
  dispatch :megabytes do
    param 'Integer', :bytes
  end

  def megabytes(bytes)
    "#{bytes / 1024 / 1024}MB"
  end
end
