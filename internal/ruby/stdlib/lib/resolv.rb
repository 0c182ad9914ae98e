class Resolv
  class IPv4
    octet = '(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)'
    Regex = Regexp.new("\\A#{([octet] * 4).join('\.')}\\z")

    def self.create(text) = Regex.match?(text) ? text : raise(ArgumentError, "cannot interpret as IPv4 address: #{text.inspect}")
  end

  class IPv6
    run = '(?:\h{1,4}(?::\h{1,4})*)?'
    quad = '\d+\.\d+\.\d+\.\d+'
    zone = '%[-\w.~]+'
    Regex = Regexp.new("\\A(?:(?:\\h{1,4}:){7}\\h{1,4}|#{run}::#{run}|(?:\\h{1,4}:){6}#{quad}|#{run}::(?:\\h{1,4}:)*#{quad}|" \
                       "[fF][eE]80(?:(?::\\h{1,4}){7}|(?::\\h{1,4})*::#{run})#{zone})\\z")
  end

  AddressRegex = Regexp.union(IPv4::Regex, IPv6::Regex)
end
