-- Give each column of a table the width that its text needs. Pandoc's own are all equal, which breaks words.
local LINE, PADDING, HEADING = 72, 3, 12 -- in characters; a longer heading wraps

function Table(element)
  local simple = pandoc.utils.to_simple_table(element)
  local total = 0
  for column, heading in ipairs(simple.headers) do
    local longest = math.min(utf8.len(pandoc.utils.stringify(heading)), HEADING)
    for _, row in ipairs(simple.rows) do
      longest = math.max(longest, utf8.len(pandoc.utils.stringify(row[column])))
    end
    simple.widths[column] = longest + PADDING
    total = total + simple.widths[column]
  end
  for column, width in ipairs(simple.widths) do
    simple.widths[column] = width / math.max(total, LINE)
  end
  return pandoc.utils.from_simple_table(simple)
end
