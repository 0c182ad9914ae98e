class CSV
  class MalformedCSVError < RuntimeError; end

  class << self
    def generate(**options)
      rows = []
      yield rows
      rows.map { |row| generate_line(row, **options) }.join
    end

    def generate_line(row, col_sep: ',', row_sep: "\n", force_quotes: false, **others)
      return with_options(others) unless others.empty?

      fields = row.map do |field|
        plain = !force_quotes && (field.nil? || !(field == '' || field.to_s.match?(/["\r\n]|#{Regexp.escape(col_sep)}/)))
        plain ? field.to_s : "\"#{field.to_s.gsub('"', '""')}\""
      end
      fields.join(col_sep) + row_sep
    end

    def parse(text, col_sep: ',', **others, &block)
      return with_options(others) unless others.empty?

      scanner = StringScanner.new(text)
      rows = []
      rows << (scanner.skip(/\r?\n/) ? [] : next_row(scanner, col_sep)) until scanner.eos?
      block ? rows.each(&block) && nil : rows
    end

    def parse_line(text, **options) = parse(text, **options).first
    def read(path, **options) = parse(File.read(path), **options)
    def foreach(path, **options, &block) = read(path, **options).each(&block)

    private

    def next_row(scanner, separator)
      bare = /(?:(?!#{Regexp.escape(separator)})[^"\r\n])+/
      row = []
      loop do
        row << (scanner.scan(/"((?:[^"]|"")*)"/) ? scanner[1].gsub('""', '"') : scanner.scan(bare))
        return row if scanner.skip(/\r?\n|\z/)
        raise MalformedCSVError, 'Illegal quoting' unless scanner.skip(separator)
      end
    end
  end
end
