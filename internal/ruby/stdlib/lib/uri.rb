module URI
  class Error < StandardError; end
  class InvalidURIError < Error; end
  class InvalidComponentError < Error; end

  class Generic
    PARTS = %i[scheme userinfo host port path opaque query fragment].freeze

    attr_accessor(*PARTS)

    def self.build(parts)
      parts = parts.transform_keys(&:to_sym)
      parts[:scheme] ||= name.split('::').last.downcase unless self == Generic
      parts[:port] = Integer(parts[:port]) if parts[:port]
      parts[:host] = "[#{parts[:host]}]" if parts[:host]&.match?(/\A\h*:[\h:.]+\z/)
      if parts[:host] && !parts[:host].match?(/\A#{HOST}\z/)
        raise InvalidComponentError, "bad component(expected host component): #{parts[:host]}"
      end
      if parts[:scheme] && !parts[:path].to_s.match?(%r{\A(/#{PATH})?\z})
        raise InvalidComponentError, "bad component(expected absolute path component): #{parts[:path]}"
      end

      new(parts)
    end

    def initialize(parts)
      PARTS.each { |part| send("#{part}=", parts[part]) }
      @scheme = scheme&.downcase
      @port ||= default_port
      @path ||= '' unless opaque
      @query = DEFAULT_PARSER.escape(query, /[^!$-&(-;=?-_a-~]/) if query
    end

    def default_port = { 'http' => 80, 'https' => 443, 'ftp' => 21, 'ldap' => 389, 'ldaps' => 636 }[scheme]
    def user = userinfo&.split(':', 2)&.first
    def password = userinfo&.split(':', 2)&.at(1)
    def user=(name)
      @userinfo = name && [name, *password].join(':')
    end

    def password=(word)
      raise InvalidURIError, 'password component depends user component' if word && !user

      @userinfo = user && [user, *word].join(':')
    end

    def port=(number)
      @port = number.nil? || number == '' ? nil : Integer(number.to_s, 10)
    end

    def normalize = dup.tap { |tidy| tidy.host, tidy.path = host&.downcase, path == '' ? '/' : path }
    def hostname = host&.delete_prefix('[')&.delete_suffix(']')
    def absolute? = !scheme.nil?
    def relative? = scheme.nil?
    def hierarchical? = !path.nil?
    def ==(other) = other.is_a?(Generic) && to_s == other.to_s
    def inspect = "#<#{self.class} #{self}>"

    def to_s
      authority = "//#{"#{userinfo}@" if userinfo}#{host}#{":#{port}" if port && port != default_port}" if host || scheme == 'file'
      authority += '/' if scheme == 'ftp' && authority
      "#{"#{scheme}:" if scheme}#{opaque || "#{authority}#{path}#{"?#{query}" if query}"}#{"##{fragment}" if fragment}"
    end

    def merge(other)
      other = URI.parse(other.to_s)
      return other if other.absolute?
      return URI.parse("#{scheme}:#{other}") if other.host

      dup.tap do |merged|
        merged.path = follow(other.path) unless other.path.empty?
        merged.query = other.query if other.query || !other.path.empty?
        merged.fragment = other.fragment if other.fragment || !other.to_s.empty?
      end
    end

    alias + merge

    private

    def follow(relative)
      steps = (relative.start_with?('/') ? relative : "#{path[%r{.*/}] || '/'}#{relative}").split('/', -1).drop(1)
      steps << '' if %w[. ..].include?(steps.last)
      kept = steps.each_with_object([]) { |step, all| step == '..' ? all.pop : step == '.' || all.push(step) }
      "/#{kept.join('/')}"
    end
  end

  class HTTP < Generic
    def authority = "#{host}#{":#{port}" if port != default_port}"
    def origin = "#{scheme}://#{authority}"
    def request_uri = "#{'/' unless path.start_with?('/')}#{path}#{"?#{query}" if query}"
  end

  class HTTPS < HTTP; end
  class FTP < Generic; end
  class File < Generic; end
  class LDAP < Generic; end
  class LDAPS < LDAP; end

  class MailTo < Generic
    EMAIL_REGEXP = %r{\A[\w.!\#$%&'*+/=?^`{|}~-]+@(?:(?!-)[a-zA-Z0-9-]{1,63}(?<!-)(?:\.(?!\z)|\z))+\z}
  end

  class RFC2396_Parser
    def escape(text, unsafe = %r{[^\w\-.!~*'();/?:@&=+$,\[\]]})
      unsafe = /[#{Regexp.escape(unsafe)}]/ if unsafe.is_a?(String)
      text.gsub(unsafe) { |char| char.bytes.map { |byte| format('%%%02X', byte) }.join }
    end

    def unescape(text) = text.gsub(/(?:%\h\h)+/) { |run| [run.delete('%')].pack('H*').force_encoding('UTF-8') }
    def parse(text) = URI.parse(text)
  end

  Parser = RFC2396_Parser
  DEFAULT_PARSER = Parser.new

  PLAIN = %q{%\h\h|[\w\-.~!$&'()*+,;=]}
  HOST = "(?:\\[[\\h:.]+\\]|(?:#{PLAIN})*)"
  PATH = "(?:#{PLAIN}|[:@/])*"
  REFERENCE = Regexp.new("\\A(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://(?:((?:#{PLAIN}|:)*)@)?(#{HOST})(?::(\\d*))?(?=[/?#]|\\z))?" \
                         "(#{PATH})(?:\\?([^#]*))?(?:#((?:#{PLAIN}|[:@/?])*))?\\z")
  KINDS = { 'http' => HTTP, 'https' => HTTPS, 'ftp' => FTP, 'file' => File, 'ldap' => LDAP, 'ldaps' => LDAPS }.freeze

  class << self
    def parse(text)
      match = REFERENCE.match(text) if text.is_a?(String) && text.ascii_only?
      scheme, userinfo, host, port, path, query, fragment = match&.captures
      if match.nil? || (host.nil? && (path.start_with?('//') || (scheme.nil? && path.match?(%r{\A[^/]*:}))))
        raise InvalidURIError, "bad URI(is not URI?): #{text.inspect}"
      end

      parts = { scheme: scheme, fragment: fragment }
      if scheme && host.nil? && !path.empty? && !path.start_with?('/')
        parts[:opaque] = "#{path}#{"?#{query}" if query}"
      else
        parts.update(userinfo: userinfo, host: host == '' && scheme != 'file' ? nil : host, port: port.to_s.empty? ? nil : port.to_i, path: path, query: query)
        parts[:path] = path.delete_prefix('/') if scheme == 'ftp'
      end
      KINDS.fetch(scheme&.downcase, Generic).new(parts)
    end

    def join(first, *rest) = rest.reduce(parse(first.to_s), :merge)
    def decode_www_form(text) = text.split('&').map { |pair| pair.partition('=').values_at(0, 2).map { |part| CGI.unescape(part) } }
    def open(*) = Net::HTTP
    def encode_www_form_component(text) = CGI.escape(text.to_s).gsub('~', '%7E').gsub('%2A', '*')
    def decode_www_form_component(text) = CGI.unescape(text)

    def encode_www_form(fields)
      fields.map do |name, values|
        name = encode_www_form_component(name)
        (values.is_a?(Array) ? values : [values]).map { |item| item.nil? ? name : "#{name}=#{encode_www_form_component(item)}" }.join('&')
      end.join('&')
    end
  end
end
