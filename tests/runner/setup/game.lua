-- A stand-in for the game's globals. Usage: luajit game.lua MOD PROFILE SCRIPT
G = {
  SETTINGS = { profile = tonumber(arg[2]) },
  PROFILES = { {}, {}, {} },
  STATES = { MENU = 11, ROUND_EVAL = 8, SHOP = 5, GAME_OVER = 4 },
  STATE = 11,
  FUNCS = {},
}
Game, love, SMODS = {}, {}, { config = {} }
dismissed, frames = 0, 0

function Game:init_item_prototypes()
  self.P_CENTERS = { j_locked = { unlocked = false }, j_demo = { demo = true }, j_wip = { wip = true } }
  self.P_BLINDS = { bl_boss = {} }
  self.P_TAGS = { tag_rare = {} }
  return "first", nil, "third"
end

function Game:start_run(options)
  self.GAME = { seed = options.seed, dealt_from = opened() }
end

function G.FUNCS.exit_overlay_menu()
  G.OVERLAY_MENU = nil
  dismissed = dismissed + 1
end

-- As on newer Steamodded, only the vanilla run screen sets viewed_back.
function G.FUNCS.setup_run()
  G.GAME = { viewed_back = SMODS.config.vanilla_run_select and { name = "Red Deck" } or nil }
end

function balatrobot_start()
  G.FUNCS.setup_run()
  return G.GAME.viewed_back.name
end

function love.update(seconds)
  frames = frames + seconds
end

-- The names of the profiles and items that are fully open.
function opened()
  local names = {}
  for slot, profile in ipairs(G.PROFILES) do
    names[#names + 1] = profile.all_unlocked and "profile" .. slot or nil
  end
  for _, items in ipairs({ G.P_CENTERS, G.P_BLINDS, G.P_TAGS }) do
    for name, item in pairs(items) do
      names[#names + 1] = item.unlocked and item.discovered and item.alerted and name or nil
    end
  end
  table.sort(names)
  return table.concat(names, " ")
end

function show_overlay(state, won)
  G.GAME, G.STATE, G.OVERLAY_MENU = { won = won }, G.STATES[state], {}
  love.update(1)
  love.update(1)
end

setmetatable(G, { __index = Game })
G:init_item_prototypes()
setmetatable(_G, { __newindex = function(_, name) error("the mod made the global " .. name) end })
dofile(arg[1])
love.update(1)
assert(loadstring(arg[3]))()
