module Gem
  class Version
    include Comparable

    attr_reader :version, :segments
    alias to_s version

    # Puppet.version has this method while part of it is unknown.
    def self.new(text) = text.respond_to?(:to_gem_version) ? text.to_gem_version : super
    def self.correct?(text) = text.to_s.match?(/\A\s*(\d+(\.[0-9a-zA-Z]+)*(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)?\s*\z/)
    def self.create(text) = text.nil? || text.is_a?(Version) ? text : new(text)

    def initialize(text)
      raise ArgumentError, "Malformed version number string #{text}" unless Version.correct?(text)

      @version = text.to_s.strip.gsub('-', '.pre.')
      @version = '0' if @version.empty?
      @segments = @version.scan(/\d+|[a-zA-Z]+/).map { |part| part.match?(/\d/) ? part.to_i : part }
    end

    def prerelease? = segments.any?(String)
    def release = Version.new(numbers.join('.'))
    def hash = ranks.hash
    def eql?(other) = other.is_a?(Version) && version == other.version
    def inspect = "#<Gem::Version #{version.inspect}>"

    def bump
      kept = numbers.size > 1 ? numbers[0..-2] : numbers
      Version.new([*kept[0..-2], kept.last + 1].join('.'))
    end

    def <=>(other)
      other = Version.new(other) if other.is_a?(String) && Version.correct?(other)
      return unless other.is_a?(Version)

      mine = ranks
      theirs = other.ranks
      length = [mine.size, theirs.size].max
      (mine + [[1, 0]] * (length - mine.size)) <=> (theirs + [[1, 0]] * (length - theirs.size))
    end

    protected

    def numbers = segments.take_while { |part| part.is_a?(Integer) }

    # A word sorts before any number, and zeros before the first word do not count.
    def ranks
      significant = numbers.reverse.drop_while(&:zero?).reverse + segments.drop(numbers.size)
      significant.map { |part| [part.is_a?(String) ? 0 : 1, part] }
    end
  end

  class Requirement
    def self.create(*rules) = new(*rules)

    def initialize(*rules)
      @rules = rules.flatten.map do |rule|
        operator, version = rule.to_s.match(/\A\s*(~>|[<>!]=|[<>=])?(.*)\z/m).captures
        [operator.nil? || operator == '=' ? '==' : operator, Version.new(version)]
      end
    end

    def satisfied_by?(version)
      @rules.all? do |operator, limit|
        operator == '~>' ? version >= limit && version.release < limit.bump : version.send(operator, limit)
      end
    end

    alias =~ satisfied_by?
    alias === satisfied_by?
  end
end
