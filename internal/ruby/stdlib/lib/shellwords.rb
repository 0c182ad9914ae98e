module Shellwords
  PIECE = /\s+|'[^']*'|"(?:[^"\\]|\\.)*"|\\.?|[^\s'"\\]+|['"]/m

  class << self
    def escape(word)
      text = word.to_s
      return +"''" if text.empty?

      text.gsub(%r{[^\w\-.,:+/@]}) { |char| char == "\n" ? "'\n'" : "\\#{char}" }
    end

    def join(words) = words.map { |word| escape(word) }.join(' ')

    def split(line)
      words = [nil]
      line.scan(PIECE).each do |piece|
        raise ArgumentError, "Unmatched quote: #{line.inspect}" if ["'", '"'].include?(piece)

        # A word starts out as bytes, which shows in a catalog.
        piece.match?(/\A\s/) ? words << nil : (words[-1] ||= String.new) << unquote(piece)
      end
      words.compact
    end

    alias shellescape escape
    alias shelljoin join
    alias shellsplit split
    alias shellwords split

    private

    def unquote(piece)
      case piece[0]
      when "'" then piece[1..-2]
      when '"' then piece[1..-2].gsub(/\\([$`"\\\n])/, '\1')
      else piece.sub(/\A\\(.)/, '\1')
      end
    end
  end
end
