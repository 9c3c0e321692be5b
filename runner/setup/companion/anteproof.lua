-- Anteproof's companion mod. Without these variables it changes nothing:
--   ANTEPROOF_PROFILE_SLOT  2 or 3: the benchmark's slot, on which the victory screen is dismissed
--   ANTEPROOF_AUTO_UNLOCK   1: also unlock and discover everything on that slot
--   ANTEPROOF_ENDLESS       1: dismiss the victory screen on any slot
-- The first and the last also turn off Steamodded's own run screen.

local function variable(name)
  -- cmd.exe keeps the space in `set NAME=1 && ...`.
  return tonumber(os.getenv("ANTEPROOF_" .. name) or "")
end

local slot = variable("PROFILE_SLOT")
if slot ~= 2 and slot ~= 3 then
  slot = nil -- unlocking cannot be undone, and slot 1 is the player's own
end
local auto_unlock = variable("AUTO_UNLOCK") == 1
local endless = variable("ENDLESS") == 1

-- Asked every time, because the player can switch profile while the game runs.
local function on_our_slot()
  return slot ~= nil and G.SETTINGS ~= nil and tonumber(G.SETTINGS.profile) == slot
end

local function unlock_everything()
  if not on_our_slot() then
    return
  end
  local profile = G.PROFILES and G.PROFILES[slot]
  if profile then
    profile.all_unlocked = true
  end
  for _, collection in ipairs({ "P_CENTERS", "P_BLINDS", "P_TAGS" }) do
    for _, item in pairs(G[collection] or {}) do
      if not (item.demo or item.wip) then
        item.unlocked, item.discovered, item.alerted = true, true, true
      end
    end
  end
end

local function dismiss_victory()
  local showing = G.GAME and G.GAME.won and G.OVERLAY_MENU and G.STATE == G.STATES.ROUND_EVAL
  if showing and (endless or on_our_slot()) then
    G.FUNCS.exit_overlay_menu()
  end
end

-- Steamodded's own run screen does not set G.GAME.viewed_back, which balatrobot's `start` needs (its issue 244).
local function use_vanilla_run_screen()
  if SMODS and SMODS.config then
    SMODS.config.vanilla_run_select = true
  end
end

local function follow(owner, name, action)
  local original = owner[name]
  local function finish(...)
    action()
    return ...
  end
  owner[name] = function(...)
    return finish(original(...))
  end
end

if slot and auto_unlock then
  unlock_everything()
  follow(Game, "init_item_prototypes", unlock_everything)

  -- Mods that load later may add or reset items, and a run draws its first tags and voucher as it starts.
  local start_run = Game.start_run
  function Game.start_run(...)
    unlock_everything()
    return start_run(...)
  end
end

if slot or endless then
  use_vanilla_run_screen()
  follow(love, "update", use_vanilla_run_screen) -- in case the configuration is loaded again

  -- Not an event: the victory screen pauses the game's event queue.
  follow(love, "update", dismiss_victory)
end
