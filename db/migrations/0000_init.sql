CREATE TABLE "auth_accounts" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"user_id" text NOT NULL,
	"account_id" text NOT NULL,
	"provider_id" text NOT NULL,
	"access_token" text,
	"refresh_token" text,
	"id_token" text,
	"access_token_expires_at" timestamp with time zone,
	"refresh_token_expires_at" timestamp with time zone,
	"scope" text,
	"password" text
);
--> statement-breakpoint
CREATE TABLE "auth_rate_limits" (
	"id" text PRIMARY KEY NOT NULL,
	"key" text NOT NULL,
	"count" integer NOT NULL,
	"last_request" bigint NOT NULL,
	CONSTRAINT "auth_rate_limits_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "auth_sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"user_id" text NOT NULL,
	"token" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	"ip_address" text,
	"user_agent" text,
	CONSTRAINT "auth_sessions_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "auth_users" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"name" text NOT NULL,
	"email" text NOT NULL,
	"email_verified" boolean DEFAULT false NOT NULL,
	"image" text,
	CONSTRAINT "auth_users_email_unique" UNIQUE("email")
);
--> statement-breakpoint
CREATE TABLE "auth_verifications" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"identifier" text NOT NULL,
	"value" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "secrets" (
	"name" text PRIMARY KEY NOT NULL,
	"sealed" text NOT NULL,
	"saved_by" text NOT NULL,
	"saved_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "backtests" (
	"id" text PRIMARY KEY NOT NULL,
	"record" jsonb NOT NULL,
	"saved_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "calls" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"repo" text NOT NULL,
	"run_id" text,
	"key" text NOT NULL,
	"tool" text NOT NULL,
	"args" json NOT NULL,
	"principal" text NOT NULL,
	"trust" text NOT NULL,
	"circumstances" jsonb NOT NULL,
	"decision" text NOT NULL,
	"status" text NOT NULL,
	"reason" text,
	"result" jsonb,
	"summary" text,
	"preview" jsonb,
	"covers" jsonb,
	"twin" text,
	"private_to" text,
	"is_manual" boolean DEFAULT false NOT NULL,
	"told_in_round" integer,
	"decided_by" text,
	"decided_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"started_at" timestamp with time zone,
	"ended_at" timestamp with time zone,
	CONSTRAINT "calls_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "catalogs" (
	"repo" text PRIMARY KEY NOT NULL,
	"files" jsonb NOT NULL,
	"commit" text,
	"seen" text,
	"error" text,
	"checked_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "checkpoints" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"repo" text NOT NULL,
	"run_id" text,
	"call_id" text NOT NULL,
	"question" text NOT NULL,
	"choices" jsonb NOT NULL,
	"status" text DEFAULT 'open' NOT NULL,
	"answer" text,
	"resumed_call_id" text,
	"held_by" text,
	"decided_by" text,
	"decided_at" timestamp with time zone,
	"expires_at" timestamp with time zone NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "dismissals" (
	"repo" text NOT NULL,
	"finding_id" text NOT NULL,
	"reason" text NOT NULL,
	"dismissed_by" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "dismissals_repo_finding_id_pk" PRIMARY KEY("repo","finding_id")
);
--> statement-breakpoint
CREATE TABLE "schedules" (
	"repo" text NOT NULL,
	"name" text NOT NULL,
	"cron" text NOT NULL,
	"time_zone" text NOT NULL,
	"prompt" text,
	"to_slack" boolean NOT NULL,
	"next_at" timestamp with time zone,
	"saved_by" text,
	CONSTRAINT "schedules_repo_name_pk" PRIMARY KEY("repo","name")
);
--> statement-breakpoint
CREATE TABLE "connection_listings" (
	"name" text PRIMARY KEY NOT NULL,
	"tools" json DEFAULT '[]'::json NOT NULL,
	"error" text,
	"checked_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "connections" (
	"name" text PRIMARY KEY NOT NULL,
	"config" jsonb NOT NULL,
	"saved_by" text NOT NULL,
	"saved_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "blobs" (
	"key" text PRIMARY KEY NOT NULL,
	"content" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "documents" (
	"kind" text NOT NULL,
	"scope" text NOT NULL,
	"version" integer NOT NULL,
	"content" jsonb NOT NULL,
	"author" text NOT NULL,
	"run_id" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "documents_kind_scope_version_pk" PRIMARY KEY("kind","scope","version")
);
--> statement-breakpoint
CREATE TABLE "clock" (
	"name" text PRIMARY KEY NOT NULL,
	"ticket" text NOT NULL,
	"built_at" bigint NOT NULL,
	"due_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "snapshots" (
	"key" text PRIMARY KEY NOT NULL,
	"snapshot_id" text NOT NULL,
	"used_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "deliveries" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"source" text NOT NULL,
	"event" text NOT NULL,
	"action" text,
	"repo" text,
	"payload" json NOT NULL,
	"outcome" text DEFAULT 'pending' NOT NULL,
	"reason" text,
	"run_id" text,
	"attempts" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp with time zone DEFAULT now() NOT NULL,
	"received_at" timestamp with time zone DEFAULT now() NOT NULL,
	"decided_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "sweeps" (
	"repo" text PRIMARY KEY NOT NULL,
	"watched_since" timestamp with time zone DEFAULT now() NOT NULL,
	"read_through" timestamp with time zone,
	"due_at" timestamp with time zone DEFAULT now() NOT NULL,
	"error" text
);
--> statement-breakpoint
CREATE TABLE "triggers" (
	"repo" text NOT NULL,
	"key" text NOT NULL,
	"run_id" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "triggers_repo_key_pk" PRIMARY KEY("repo","key")
);
--> statement-breakpoint
CREATE TABLE "identities" (
	"alias" text PRIMARY KEY NOT NULL,
	"person" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "link_codes" (
	"person" text PRIMARY KEY NOT NULL,
	"code" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	CONSTRAINT "link_codes_code_unique" UNIQUE("code")
);
--> statement-breakpoint
CREATE TABLE "suggestions" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"repo" text NOT NULL,
	"run_id" text NOT NULL,
	"source" text NOT NULL,
	"text" text NOT NULL,
	"status" text DEFAULT 'open' NOT NULL,
	"held_by" text,
	"decided_by" text,
	"decided_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "pull_requests" (
	"run_id" text NOT NULL,
	"repo" text NOT NULL,
	"number" integer NOT NULL,
	"url" text NOT NULL,
	"branch" text NOT NULL,
	"state" text DEFAULT 'open' NOT NULL,
	"factory_commits" jsonb NOT NULL,
	"proof" jsonb NOT NULL,
	"endorsement" jsonb NOT NULL,
	"ci" jsonb,
	"human_commits" integer,
	"reviewed_at" timestamp with time zone,
	"opened_at" timestamp with time zone DEFAULT now() NOT NULL,
	"closed_at" timestamp with time zone,
	CONSTRAINT "pull_requests_repo_number_pk" PRIMARY KEY("repo","number")
);
--> statement-breakpoint
CREATE TABLE "artifacts" (
	"id" text PRIMARY KEY NOT NULL,
	"run_id" text NOT NULL,
	"repo" text NOT NULL,
	"kind" text NOT NULL,
	"title" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "directions" (
	"position" bigserial PRIMARY KEY NOT NULL,
	"run_id" text NOT NULL,
	"repo" text NOT NULL,
	"principal" text NOT NULL,
	"text" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "events" (
	"run_id" text NOT NULL,
	"repo" text NOT NULL,
	"seq" integer NOT NULL,
	"event" jsonb NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "events_run_id_seq_pk" PRIMARY KEY("run_id","seq")
);
--> statement-breakpoint
CREATE TABLE "holds" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"run_id" text NOT NULL,
	"repo" text NOT NULL,
	"kind" text NOT NULL,
	"key" text NOT NULL,
	"prompt" text NOT NULL,
	"status" text DEFAULT 'open' NOT NULL,
	"options" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"answer" text,
	"held_by" text,
	"decided_by" text,
	"decided_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "runs" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"repo" text NOT NULL,
	"kind" text NOT NULL,
	"source" text NOT NULL,
	"principal" text NOT NULL,
	"trust" text NOT NULL,
	"thread" jsonb NOT NULL,
	"thread_key" text,
	"subject" text,
	"parent_id" text,
	"title" text NOT NULL,
	"work" jsonb NOT NULL,
	"status" text DEFAULT 'queued' NOT NULL,
	"reason" text,
	"stage" text,
	"priority" integer,
	"branch" text,
	"pull_request_url" text,
	"proof" jsonb,
	"cost_usd" double precision DEFAULT 0 NOT NULL,
	"unpriced_tokens" bigint DEFAULT 0 NOT NULL,
	"budgets" integer DEFAULT 1 NOT NULL,
	"lease" text,
	"lease_expires_at" timestamp with time zone,
	"recoveries" integer DEFAULT 0 NOT NULL,
	"stop_request" text,
	"stops_quietly" boolean DEFAULT false NOT NULL,
	"nudged" boolean DEFAULT false NOT NULL,
	"last_event" integer DEFAULT 0 NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"started_at" timestamp with time zone,
	"resumed_at" timestamp with time zone,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"ended_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "spend" (
	"position" bigserial PRIMARY KEY NOT NULL,
	"run_id" text NOT NULL,
	"repo" text NOT NULL,
	"kind" text NOT NULL,
	"model" text NOT NULL,
	"input_tokens" integer NOT NULL,
	"cached_tokens" integer NOT NULL,
	"output_tokens" integer NOT NULL,
	"cost_usd" double precision NOT NULL,
	"priced" boolean NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "stages" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"run_id" text NOT NULL,
	"repo" text NOT NULL,
	"name" text NOT NULL,
	"round" integer NOT NULL,
	"status" text DEFAULT 'running' NOT NULL,
	"output" jsonb,
	"state" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"error" text,
	"model" text,
	"draft" text,
	"heard_through" bigint DEFAULT 0 NOT NULL,
	"active_ms" integer DEFAULT 0 NOT NULL,
	"cost_usd" double precision DEFAULT 0 NOT NULL,
	"tokens" bigint DEFAULT 0 NOT NULL,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"ended_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "transcript_entries" (
	"run_id" text NOT NULL,
	"repo" text NOT NULL,
	"transcript_id" text NOT NULL,
	"stage_id" text NOT NULL,
	"seq" integer NOT NULL,
	"entry" json NOT NULL,
	CONSTRAINT "transcript_entries_transcript_id_seq_pk" PRIMARY KEY("transcript_id","seq")
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"repo" text NOT NULL,
	"thread_key" text NOT NULL,
	"title" text NOT NULL,
	"owner" text,
	"ask_before_writing" boolean DEFAULT false NOT NULL,
	"read_outside_text" boolean DEFAULT false NOT NULL,
	"connection_tools" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "auth_accounts" ADD CONSTRAINT "auth_accounts_user_id_auth_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."auth_users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "auth_sessions" ADD CONSTRAINT "auth_sessions_user_id_auth_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."auth_users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "pull_requests" ADD CONSTRAINT "pull_requests_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "artifacts" ADD CONSTRAINT "artifacts_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "directions" ADD CONSTRAINT "directions_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "events" ADD CONSTRAINT "events_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holds" ADD CONSTRAINT "holds_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "spend" ADD CONSTRAINT "spend_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "stages" ADD CONSTRAINT "stages_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "transcript_entries" ADD CONSTRAINT "transcript_entries_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "auth_accounts_user_id_index" ON "auth_accounts" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "auth_sessions_user_id_index" ON "auth_sessions" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "auth_verifications_identifier_index" ON "auth_verifications" USING btree ("identifier");--> statement-breakpoint
CREATE INDEX "calls_position_index" ON "calls" USING btree ("position");--> statement-breakpoint
CREATE INDEX "calls_run_id_index" ON "calls" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "calls_status_index" ON "calls" USING btree ("status");--> statement-breakpoint
CREATE INDEX "calls_decided_at_index" ON "calls" USING btree ("decided_at") WHERE "calls"."decided_at" is not null;--> statement-breakpoint
CREATE INDEX "checkpoints_status_index" ON "checkpoints" USING btree ("status");--> statement-breakpoint
CREATE INDEX "deliveries_position_index" ON "deliveries" USING btree ("position");--> statement-breakpoint
CREATE INDEX "deliveries_outcome_due_at_index" ON "deliveries" USING btree ("outcome","due_at");--> statement-breakpoint
CREATE INDEX "suggestions_status_index" ON "suggestions" USING btree ("status");--> statement-breakpoint
CREATE INDEX "pull_requests_state_index" ON "pull_requests" USING btree ("state");--> statement-breakpoint
CREATE INDEX "pull_requests_run_id_index" ON "pull_requests" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "pull_requests_opened_at_index" ON "pull_requests" USING btree ("opened_at");--> statement-breakpoint
CREATE INDEX "artifacts_run_id_index" ON "artifacts" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "directions_run_id_index" ON "directions" USING btree ("run_id");--> statement-breakpoint
CREATE UNIQUE INDEX "holds_run_id_kind_key_index" ON "holds" USING btree ("run_id","kind","key");--> statement-breakpoint
CREATE INDEX "holds_status_index" ON "holds" USING btree ("status");--> statement-breakpoint
CREATE INDEX "holds_decided_at_index" ON "holds" USING btree ("decided_at");--> statement-breakpoint
CREATE UNIQUE INDEX "runs_one_live_per_subject" ON "runs" USING btree ("repo","subject") WHERE "runs"."status" in ('queued', 'running', 'parked', 'waiting');--> statement-breakpoint
CREATE INDEX "runs_position_index" ON "runs" USING btree ("position");--> statement-breakpoint
CREATE INDEX "runs_status_position_index" ON "runs" USING btree ("status","position");--> statement-breakpoint
CREATE INDEX "runs_repo_subject_index" ON "runs" USING btree ("repo","subject");--> statement-breakpoint
CREATE INDEX "runs_parent_id_index" ON "runs" USING btree ("parent_id");--> statement-breakpoint
CREATE INDEX "runs_that_failed" ON "runs" USING btree ("ended_at") WHERE "runs"."status" = 'failed';--> statement-breakpoint
CREATE INDEX "runs_of_schedules" ON "runs" USING btree ("principal","position") WHERE "runs"."source" = 'schedule';--> statement-breakpoint
CREATE INDEX "runs_thread_key_position_index" ON "runs" USING btree ("thread_key","position");--> statement-breakpoint
CREATE INDEX "spend_created_at_index" ON "spend" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "spend_run_id_index" ON "spend" USING btree ("run_id");--> statement-breakpoint
CREATE UNIQUE INDEX "stages_one_current" ON "stages" USING btree ("run_id","name","round") WHERE "stages"."status" in ('running', 'done');--> statement-breakpoint
CREATE INDEX "stages_run_id_index" ON "stages" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "transcript_entries_run_id_index" ON "transcript_entries" USING btree ("run_id");--> statement-breakpoint
CREATE UNIQUE INDEX "sessions_thread_key_repo_index" ON "sessions" USING btree ("thread_key","repo");--> statement-breakpoint
CREATE INDEX "sessions_owner_position_index" ON "sessions" USING btree ("owner","position");