# The seldom-used methods of the core classes. extensions.go says which module serves which class.
module Extensions
  module ForEnumerable
    def lazy = Enumerator::Lazy.new(self) { |out, item| out << item }
    def chain(*others) = Enumerator.new { |out| [self, *others].each { |part| part.each_entry { |item| out << item } } }
    def to_set(&block) = Set.new(to_a, &block)

    def chunk
      return to_enum(:chunk) unless block_given?

      runs = map { |item| [yield(item), item] }.chunk_while { |(a, _), (b, _)| a == b && a != :_alone }
      runs.map { |run| [run[0][0], run.map(&:last)] }.reject { |key, _| key.nil? || key == :_separator }.each
    end
  end

  module ForEnumerator
    def size = count
    def +(other) = chain(other)
  end

  module ForEnumeratorClass
    def produce(*first)
      Enumerator.new do |out|
        item = first.empty? ? yield : first[0]
        loop do
          out << item
          item = yield(item)
        end
      end
    end
  end

  module ForArray
    def deconstruct = self
    def bsearch(&block) = (index = bsearch_index(&block)) && self[index]
    def bsearch_index = (0...size).bsearch { |index| yield self[index] }
    def repeated_permutation(count, &block) = [nil].product(*[self] * count).map { |row| row.drop(1) }.each(&block)
    def to_csv(**options) = CSV.generate_line(self, **options)

    def repeated_combination(count, &block)
      (0...size).to_a.repeated_permutation(count).select { |at| at == at.sort }.map { |at| values_at(*at) }.each(&block)
    end
  end

  module ForRange
    def bsearch
      low = first
      high = max || (low - 1)
      found = nil
      while low <= high
        middle = (low + high + 1) / 2
        answer = yield(middle)
        return middle if answer == 0

        found = middle if answer == true
        if answer == true || (answer.is_a?(Numeric) && answer.negative?)
          high = middle - 1
        else
          low = middle + 1
        end
      end
      found
    end
  end

  module ForHash
    def deconstruct_keys(_keys) = self
    def assoc(key) = key?(key) ? [key, self[key]] : nil
    def rassoc(wanted) = find { |_, item| item == wanted }
    def rehash = replace(to_a.to_h)
  end

  module ForStruct
    def deconstruct = to_a
    def deconstruct_keys(_keys) = to_h
    def values_at(*at) = to_a.values_at(*at)
    def dig(key, *rest) = (key.is_a?(Integer) ? to_a : to_h).dig(key.is_a?(String) ? key.to_sym : key, *rest)
  end

  module ForInteger
    def numerator = self
    def denominator = 1
    def to_r = Rational.new(self, 1)
    def rationalize(_margin = nil) = to_r
    def gcdlcm(other) = [gcd(other), lcm(other)]
    def allbits?(mask) = self & mask == mask
    def anybits?(mask) = self & mask != 0
    def nobits?(mask) = self & mask == 0
    def quo(other) = other.is_a?(Float) ? self / other : Rational(self, other)
    def coerce(other) = other.is_a?(Integer) ? [other, self] : [Float(other), to_f]
  end

  module ForIntegerClass
    def sqrt(number)
      raise Math::DomainError, 'Numerical argument is out of domain - "isqrt"' if number.negative?

      (0..number + 1).bsearch { |root| root * root > number } - 1
    end
  end

  module ForFloat
    def quo(other) = self / other
    def coerce(other) = [Float(other), self]
    def numerator = to_r.numerator
    def denominator = to_r.denominator
    def rationalize(margin = (abs.to_r / (2**53))) = to_r.rationalize(margin)

    def to_r
      scaled = self
      denominator = 1
      until scaled == scaled.floor
        scaled *= 2
        denominator *= 2
      end
      Rational.new(scaled.to_i, denominator)
    end
  end

  module ForString
    def encode!(*args, **options) = replace(encode(*args, **options))
    def scrub(mark = "\uFFFD") = valid_encoding? ? dup : each_char.map { |char| char.valid_encoding? ? char : mark }.join
    def scrub!(*mark) = replace(scrub(*mark))
    def unicode_normalize!(*form) = replace(unicode_normalize(*form))
    def unicode_normalized?(*form) = self == unicode_normalize(*form)
    def each_grapheme_cluster(&block) = block ? grapheme_clusters.each(&block) && self : grapheme_clusters.each
    # Past the combining marks, the rules need \X, which cannot run.
    def grapheme_clusters = scan(match?(/[^\u0000-\u036f]/) ? /\X/ : /\r\n|[^\p{Cc}]\p{M}*|./m)

    def setbyte(index, byte)
      raise IndexError, "index #{index} out of string" unless getbyte(index)

      replace(bytes.tap { |all| all[index] = byte }.pack('C*').force_encoding(encoding))
      byte
    end

    def parse_csv(**options) = CSV.parse_line(self, **options)

    def to_r
      number, denominator = match(%r{\A\s*([-+]?\d+(?:\.\d+)?)(?:/(\d+))?})&.captures
      return 0.to_r unless number

      Rational.new(number.delete('.').to_i, (10**number[/\.(\d+)/, 1].to_s.size) * (denominator || 1).to_i)
    end
  end

  module ForSymbol
    def intern = self
    def casecmp(other) = other.is_a?(Symbol) ? to_s.casecmp(other.to_s) : nil
    def casecmp?(other) = other.is_a?(Symbol) ? to_s.casecmp?(other.to_s) : nil
  end

  module ForMatchData
    def offset(group) = [self.begin(group), self.end(group)]
    def match(group) = self[group]
    def match_length(group) = self[group]&.size
  end

  module ForRegexp
    def named_captures = source.scan(/\(\?<(\w+)>/).flatten.each.with_index(1).group_by(&:first).transform_values { |all| all.map(&:last) }
  end

  module ForProc
    def curry(count = arity.negative? ? -arity - 1 : arity)
      gather = ->(held) { held.size >= count ? call(*held) : ->(*more) { gather.call(held + more) } }
      gather.call([])
    end
  end

  module ForFileClass
    def fnmatch?(pattern, path, flags = 0)
      return File.fnmatch_with(flags) if flags.anybits?(File::FNM_NOESCAPE | File::FNM_PATHNAME)

      if flags.anybits?(File::FNM_EXTGLOB) && (braces = pattern.match(/(?<!\\)\{([^{}]*)\}/))
        return "#{braces[1]},".scan(/([^,]*),/).any? { |(word)| fnmatch?("#{braces.pre_match}#{word}#{braces.post_match}", path, flags) }
      end

      source = pattern.gsub(/\[[^\]]+\]|\\?./m) do |part|
        { '*' => '.*', '?' => '.' }[part] || (part.size > 2 ? part.sub('[!', '[^') : Regexp.escape(part[-1]))
      end
      hidden = path.start_with?('.') && !pattern.start_with?('.', '\.') && flags.nobits?(File::FNM_DOTMATCH)
      !hidden && path.to_s.match?(/\A(?#{'i' if flags.anybits?(File::FNM_CASEFOLD)}m:#{source})\z/)
    end

    alias fnmatch fnmatch?
  end

  module ForCGIClass
    def parse(query)
      pairs = query.split(/[&;]/).reject(&:empty?).map { |pair| pair.split('=', 2).map { |part| CGI.unescape(part) } }
      pairs.group_by(&:first).transform_values { |same| same.filter_map { |pair| pair[1] } }.tap { |all| all.default = [].freeze }
    end
  end

  module ForERB
    def result_with_hash(_given) = result(Object.new.instance_eval { eval("->(#{_given.keys.join(', ')}) { binding }") }.call(*_given.values))
  end

  module ForKernel
    # Text that needs more than a line is left to PP, which is not here.
    def pretty_inspect = inspect.size < 80 && !inspect.include?('\n') ? "#{inspect}\n" : PP.pp(self, +'')
    def Rational(numerator, denominator = 1) = numerator.to_r / denominator.to_r
  end

  module ForTime
    def to_s = strftime(utc? ? '%F %T UTC' : '%F %T %z')
    def inspect = nsec.zero? ? to_s : to_s.sub(/(?= \S+\z)/, strftime('.%N').sub(/0+\z/, ''))
    def iso8601(digits = 0) = strftime("%FT%T#{".%#{digits.to_i}N" if digits.to_i.positive?}#{utc? ? 'Z' : '%:z'}")
    def httpdate = getutc.strftime('%a, %d %b %Y %T GMT')
    def rfc2822 = strftime("%a, %d %b %Y %T #{utc? ? '-0000' : '%z'}")
    def asctime = strftime('%c')
    def to_f = nsec.zero? ? to_i.to_f : ((to_i * (10**9)) + nsec) / 1e9
    def usec = nsec / 1000
    def zone = strftime('%Z').then { |name| name unless name.empty? }
    def utc_offset = Time.utc(year, month, day, hour, min, sec).to_i - to_i
    def -(other) = other.is_a?(Time) ? (to_i - other.to_i) + ((nsec - other.nsec) / 1e9) : self + -other
    def to_a = [sec, min, hour, day, month, year, wday, yday, false, zone]
    def to_date = Date.new(year, month, day)
    def to_time = self
    def sunday? = wday.zero?
    def monday? = wday == 1
    def tuesday? = wday == 2
    def wednesday? = wday == 3
    def thursday? = wday == 4
    def friday? = wday == 5
    def saturday? = wday == 6

    alias xmlschema iso8601
    alias rfc822 rfc2822
    alias ctime asctime
    alias gmt_offset utc_offset
  end
end
