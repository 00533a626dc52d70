import { isDeepStrictEqual } from "node:util";
import type { Survey } from "./survey.js";

/** A shader and the one that it is compared with. */
export interface Sides {
  own: Survey;
  other: Survey;
  /** `own` or `other`. Where the two lay things out differently, its layout is used. */
  older: Survey;
}

/** It must read nothing that changes but its argument, and give plain data. */
export type Question<Answer> = (sides: Sides) => Answer;

/**
 * Lowering learns of the other shader only through `ask`. So what it made serves in any pair that gives the same
 * answers, and a dump of a log is usually lowered once for both of its steps.
 */
export class Questions {
  private readonly questions: Question<unknown>[] = [];
  private readonly answers: unknown[] = [];

  constructor(private readonly sides: Sides) {}

  ask<Answer>(question: Question<Answer>): Answer {
    const answer = question(this.sides);
    this.questions.push(question);
    this.answers.push(answer);
    return answer;
  }

  /** For a question that is one function throughout, and that many instructions have. */
  askOnce<Answer>(question: Question<Answer>): Answer {
    const at = this.questions.lastIndexOf(question);
    return at < 0 ? this.ask(question) : (this.answers[at] as Answer);
  }

  areAnsweredAlike(sides: Sides): boolean {
    return this.questions.every((question, i) => {
      const answer = question(sides);
      return answer === this.answers[i] || isDeepStrictEqual(answer, this.answers[i]);
    });
  }
}
