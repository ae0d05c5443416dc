// The JSON in `backlog.outcomes` and `origins.state` is a released format, so its keys stay while the code's names move.
import type { OriginState, Outcome, Problem } from '@crawlfleet/model';

type Stored<Value extends Problem> = Omit<Value, 'message'> & { sentence: string };

type StoredOutcome = Omit<Outcome, 'problem'> & { problem?: Stored<Problem> };

export interface StoredOrigin extends Omit<
  OriginState,
  'robotsProblem' | 'consecutiveFailures' | 'consecutive403s' | 'breaker'
> {
  robotsProblem: Stored<Problem> | null;
  silences: number;
  refusals: number;
  aside: Stored<NonNullable<OriginState['breaker']>> | null;
}

function encodeProblem<Value extends Problem>({ message, ...rest }: Value): Stored<Value> {
  return { ...rest, sentence: message };
}

function decodeProblem<Value extends { sentence: string }>({
  sentence,
  ...rest
}: Value): Omit<Value, 'sentence'> & { message: string } {
  return { ...rest, message: sentence };
}

export function encodeOutcomes(outcomes: Outcome[]): string {
  return JSON.stringify(
    outcomes.map((each) => (each.problem ? { ...each, problem: encodeProblem(each.problem) } : each)),
  );
}

export function decodeOutcomes(json: string): Outcome[] {
  const stored = JSON.parse(json) as StoredOutcome[];
  return stored.map(({ problem, ...rest }) => (problem ? { ...rest, problem: decodeProblem(problem) } : rest));
}

export function encodeOrigin(state: OriginState): StoredOrigin {
  const { robotsProblem, consecutiveFailures, consecutive403s, breaker, ...rest } = state;
  return {
    ...rest,
    robotsProblem: robotsProblem && encodeProblem(robotsProblem),
    silences: consecutiveFailures,
    refusals: consecutive403s,
    aside: breaker && encodeProblem(breaker),
  };
}

export function decodeOrigin({ robotsProblem, silences, refusals, aside, ...rest }: StoredOrigin): OriginState {
  return {
    ...rest,
    robotsProblem: robotsProblem && decodeProblem(robotsProblem),
    consecutiveFailures: silences,
    consecutive403s: refusals,
    breaker: aside && decodeProblem(aside),
  };
}
