-- A run's net change as rows: the run, each of its files, and each of their hunks.

local M = {}

local PREVIEW_CHARS = 80

---@class tephra.Lines
---@field line integer
---@field count integer With 0, `line` is the line below the gap.

---@class tephra.RunHunk
---@field id string
---@field before tephra.Lines
---@field after tephra.Lines
---@field moved? { direction: "from"|"to", name: string, line: integer }
---@field conflict? true

---@class tephra.RunFile
---@field uri string
---@field name string
---@field change "edited"|"created"|"deleted"|"renamed"
---@field from? string
---@field encoding? { from: string, to: string }
---@field folder? true
---@field binary? true
---@field conflict? true
---@field added integer
---@field removed integer
---@field before string
---@field after string
---@field hunks tephra.RunHunk[]

---@class tephra.Run
---@field run integer
---@field agent string
---@field added integer
---@field removed integer
---@field files tephra.RunFile[]

---A run, one file of it, or one hunk of that.
---@class tephra.Part
---@field run integer? By default the newest.
---@field uri? string
---@field hunk? string

---What the human did.
---@class tephra.Verdict
---@field label? string Shown on each row that is no longer pending because of it.
---@field undo? integer The operation that took those rows back.
---@field redid? integer The undo that it has reversed.

---@class tephra.ChangeRow: tephra.Row
---@field part tephra.Part
---@field text string
---@field conflict? true
---@field children tephra.ChangeRow[]
---@field verdict? tephra.Verdict

---What a hunk's lines do not show.
---@param hunk tephra.RunHunk
---@return string?
function M.remark(hunk)
  local moved = hunk.moved
  local words = { hunk.conflict and "CONFLICT" or nil }
  words[#words + 1] = moved and ("moved %s %s:%d"):format(moved.direction, moved.name, moved.line)
  return words[1] and table.concat(words, " · ")
end

---@param lines string[]
---@param range tephra.Lines
---@return string?
local function first_words(lines, range)
  for line = range.line, range.line + range.count - 1 do
    if (lines[line] or ""):find("%S") then
      return vim.fn.strtrans(
        vim.fn.strcharpart(vim.trim(lines[line]):gsub("%z", " "), 0, PREVIEW_CHARS)
      )
    end
  end
end

---Joins those that are not nil.
local function phrases(...)
  local given = {}
  for index = 1, select("#", ...) do
    given[#given + 1] = select(index, ...)
  end
  return table.concat(given, " · ")
end

---@param run integer
---@param file tephra.RunFile
---@param buf integer
---@return tephra.ChangeRow
local function file_row(run, file, buf)
  local before = vim.split(file.before, "\n", { plain = true })
  local after = vim.split(file.after, "\n", { plain = true })
  local children = vim.tbl_map(function(hunk)
    return {
      key = file.uri .. "#" .. hunk.id,
      part = { run = run, uri = file.uri, hunk = hunk.id },
      item = { bufnr = buf, module = "  " .. file.name, lnum = hunk.after.line, valid = true },
      text = phrases(
        ("+%d -%d"):format(hunk.after.count, hunk.before.count),
        M.remark(hunk),
        first_words(after, hunk.after) or first_words(before, hunk.before)
      ),
      conflict = hunk.conflict,
      children = {},
    }
  end, file.hunks)
  return {
    key = file.uri,
    part = { run = run, uri = file.uri },
    -- `:cnext` stops only at valid entries, and so goes from hunk to hunk.
    item = { bufnr = buf, module = file.name, valid = #children == 0 },
    text = phrases(
      ("+%d -%d"):format(file.added, file.removed),
      file.conflict and "CONFLICT",
      file.from and ("%s from %s"):format(file.change, file.from) or file.change,
      file.encoding and ("%s to %s"):format(file.encoding.from, file.encoding.to)
    ),
    conflict = file.conflict,
    children = children,
  }
end

---@param run tephra.Run
---@param buffer_of fun(file: tephra.RunFile): integer
---@return tephra.ChangeRow[] tree One row, or none if nothing is pending.
function M.of(run, buffer_of)
  if #run.files == 0 then
    return {}
  end
  local files = ("%d file%s"):format(#run.files, #run.files == 1 and "" or "s")
  local root = {
    key = "run",
    part = { run = run.run },
    item = { module = ("Run %d"):format(run.run), valid = false },
    text = phrases(("+%d -%d"):format(run.added, run.removed), files, run.agent),
    children = vim.tbl_map(function(file)
      return file_row(run.run, file, buffer_of(file))
    end, run.files),
  }
  return { root }
end

---Add to `fresh` the rows of `old` that the human has settled, each where it was. If they went
---away, a key pressed twice would settle the next row too.
---@param old tephra.ChangeRow[]
---@param fresh tephra.ChangeRow[]
---@param verdict tephra.Verdict What has happened between the two.
---@return tephra.ChangeRow[]
function M.merge(old, fresh, verdict)
  local pending, merged, settled_after = {}, {}, {}
  for _, row in ipairs(fresh) do
    pending[row.key] = row
  end
  local settled = merged
  for _, row in ipairs(old) do
    local again = pending[row.key]
    if again then
      again.children = M.merge(row.children, again.children, verdict)
      settled = {}
      settled_after[row.key] = settled
    else
      row.children = M.merge(row.children, {}, verdict)
      row.verdict = row.verdict or (verdict.label and verdict)
      local redone = row.verdict and verdict.redid and verdict.redid == row.verdict.undo
      settled[#settled + 1] = not redone and row.verdict and row or nil
    end
  end
  for _, row in ipairs(fresh) do
    merged[#merged + 1] = row
    vim.list_extend(merged, settled_after[row.key] or {})
  end
  return merged
end

---@param tree tephra.ChangeRow[]
---@param rows? tephra.ChangeRow[]
---@return tephra.ChangeRow[]
function M.flatten(tree, rows)
  rows = rows or {}
  for _, row in ipairs(tree) do
    row.item.text = phrases(row.verdict and row.verdict.label, row.text)
    row.item.valid = row.item.valid and not row.verdict
    rows[#rows + 1] = row
    M.flatten(row.children, rows)
  end
  return rows
end

---The hunk on a line, or else one whose gap is just above or below it.
---@param file tephra.RunFile
---@param side "before"|"after"
---@param line integer
---@return tephra.RunHunk?
function M.hunk_at(file, side, line)
  local beside
  for _, hunk in ipairs(file.hunks) do
    local first, count = hunk[side].line, hunk[side].count
    if first <= line and line < first + math.max(count, 1) then
      return hunk
    end
    beside = count == 0 and first == line + 1 and hunk or beside
  end
  return beside
end

return M
