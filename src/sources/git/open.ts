import type { SimpleGit } from "simple-git";
import { InputError } from "../../nir/tree/input-error.js";
import type { Notice } from "../intrinsic-flags.js";
import { Cache } from "./cache.js";
import { lacking } from "./choose-preset.js";
import { commitsOf } from "./commits.js";
import type { Plan } from "./plan.js";
import { recipeFor, type Recipe } from "./recipe.js";
import { Repository, type History } from "./repository.js";
import { buildsMesa, requireMesa, withPreset } from "./set-up.js";
import type { GitSettings, Progress } from "./settings.js";
import { Workspace } from "./workspace.js";

export interface Opened {
  settings: GitSettings;
  recipe: Recipe;
  cache: Cache;
  workspace: Workspace;
  history: History;
  /** The repository that has every commit of the history. */
  git: SimpleGit;
}

/** Finds a plan's commits, and how and where they are built. */
export async function openWorkspace(plan: Plan, progress: Progress, notice: Notice): Promise<Opened> {
  const repository = await Repository.open(plan.settings.repo ?? ".");
  const { complete, ...asked } = await commitsOf(repository, plan, notice);
  const { known } = asked;
  if (buildsMesa(plan.settings)) await requireMesa(repository, known[0]);
  const settings = await withPreset(plan.settings, repository, asked, notice);
  const recipe = await recipeFor(settings);
  const [absent] = recipe.build.isMeson ? await lacking(recipe.preset!, repository, [known[0], known.at(-1)!]) : [];
  if (absent) throw new InputError(`this Mesa has no ${absent}, so ${settings.preset} cannot run without a GPU`);

  const cache = new Cache(settings.cache);
  const workspace = new Workspace(repository, recipe.build, cache);
  const onBusy = (): void => progress({ phase: "waiting" });
  const history = complete ? await workspace.use(onBusy, () => complete(workspace)) : known;
  const git = complete ? workspace.git : repository.git;
  return { settings, recipe, cache, workspace, history, git };
}
