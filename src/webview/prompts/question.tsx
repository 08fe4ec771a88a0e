import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import * as z from 'zod/mini';
import type { Prompt } from '../../protocol/session';
import type { Answer } from '../../protocol/sessions';
import { useForm } from '../state/unsent';
import { Button } from '../ui/controls';
import { Card } from './card';

const Option = z.object({ label: z.string(), description: z.optional(z.string()), preview: z.optional(z.string()) });
const Question = z.object({
  question: z.string(),
  options: z._default(z.array(Option), []),
  multiSelect: z.optional(z.boolean()),
});
type Question = z.infer<typeof Question>;
export const Questions = z.array(Question).check(z.minLength(1));

interface Reply {
  chosen: string[];
  typed: string;
}

const NO_REPLY: Reply = { chosen: [], typed: '' };
const DISMISSAL: Answer = { behavior: 'deny', message: 'The user dismissed the question without answering.' };

export function QuestionCard({ prompt, questions }: { prompt: Prompt; questions: Question[] }): VNode {
  const [replies = questions.map(() => NO_REPLY), setReplies] = useForm<Reply[]>(prompt.id);
  const texts = replies.map(({ chosen, typed }) => [...chosen, typed.trim()].filter(Boolean).join(', '));
  const answers = Object.fromEntries(questions.map(({ question }, index) => [question, texts[index]]));
  return (
    <Card
      prompt={prompt}
      icon="question"
      title={questions.length > 1 ? 'Claude has questions' : 'Claude has a question'}
    >
      {(respond) => (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            respond({ behavior: 'allow', updatedInput: { ...prompt.input, answers } });
          }}
        >
          {questions.map((question, index) => (
            <Field
              question={question}
              reply={replies[index] ?? NO_REPLY}
              onChange={(reply) => setReplies(replies.with(index, reply))}
            />
          ))}
          <div class="choices">
            <Button look="primary" type="submit" disabled={texts.includes('')}>
              Submit
            </Button>
            <Button onClick={() => respond(DISMISSAL)}>Dismiss</Button>
          </div>
        </form>
      )}
    </Card>
  );
}

function Field(props: { question: Question; reply: Reply; onChange: (reply: Reply) => void }): VNode {
  const { question, options, multiSelect } = props.question;
  const { chosen, typed } = props.reply;
  const name = useId();
  const choose = (label: string): void => {
    const toggled = chosen.includes(label) ? chosen.filter((other) => other !== label) : [...chosen, label];
    props.onChange(multiSelect ? { chosen: toggled, typed } : { chosen: [label], typed: '' });
  };
  return (
    <fieldset>
      <legend>{question}</legend>
      {options.map(({ label, description, preview }) => (
        <>
          <label class="option">
            <input
              type={multiSelect ? 'checkbox' : 'radio'}
              name={name}
              checked={chosen.includes(label)}
              onChange={() => choose(label)}
            />
            <span>
              {label} <span class="muted">{description}</span>
            </span>
          </label>
          {preview && chosen.includes(label) && <pre class="command">{preview}</pre>}
        </>
      ))}
      <input
        aria-label={`Your own answer to: ${question}`}
        placeholder={options.length > 0 ? 'Something else' : 'Your answer'}
        value={typed}
        onInput={(event) => props.onChange({ chosen: multiSelect ? chosen : [], typed: event.currentTarget.value })}
      />
    </fieldset>
  );
}
