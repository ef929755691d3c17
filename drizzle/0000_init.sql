CREATE TABLE "cursors" (
	"name" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"position" bigint NOT NULL,
	"claimant" text,
	"due_at" timestamp with time zone,
	"failures" bigint NOT NULL,
	"last_error" jsonb,
	"delivered_at" timestamp with time zone,
	"missed" jsonb
);
--> statement-breakpoint
CREATE TABLE "subscriptions" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"serial" bigint NOT NULL,
	"name" text,
	"project" text COLLATE "C" NOT NULL,
	"user_name" text COLLATE "C",
	"by_program" boolean NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"url" text NOT NULL,
	"types" jsonb,
	"selector" text,
	"all_projects" boolean NOT NULL,
	"secret" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "grants" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"serial" bigint NOT NULL,
	"driver" text COLLATE "C" NOT NULL,
	"lease" text COLLATE "C",
	"job" text COLLATE "C",
	"source" text NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"user_name" text COLLATE "C",
	"allocation" jsonb NOT NULL,
	"starts_at" timestamp with time zone NOT NULL,
	"ends_at" timestamp with time zone,
	"deadline" timestamp with time zone,
	"want" text NOT NULL,
	"state" text,
	"busy" boolean,
	"message" text,
	"is_entered" boolean NOT NULL,
	"is_blocked" boolean NOT NULL,
	"answer_by" timestamp with time zone,
	"forget_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "jobs" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"serial" bigint NOT NULL,
	"name" text COLLATE "C",
	"labels" jsonb NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"user_name" text COLLATE "C",
	"by_program" boolean NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"renew_within_seconds" bigint,
	"renew_by" timestamp with time zone,
	"status" text NOT NULL,
	"demand" jsonb NOT NULL,
	"notice_seconds" bigint NOT NULL,
	"min_run_seconds" bigint NOT NULL,
	"duration_seconds" bigint,
	"on_reclaim" text NOT NULL,
	"resume_on" text NOT NULL,
	"homes" jsonb,
	"priority" bigint NOT NULL,
	"lease" text COLLATE "C",
	"earmark" jsonb,
	"run" jsonb,
	"claim" jsonb,
	"ran_seconds" bigint NOT NULL,
	"reclaims" bigint NOT NULL,
	"checkpoint" text,
	"work" jsonb,
	"exit_code" bigint,
	"reason" text
);
--> statement-breakpoint
CREATE TABLE "leases" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"serial" bigint NOT NULL,
	"name" text COLLATE "C",
	"labels" jsonb NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"user_name" text COLLATE "C",
	"by_program" boolean NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"renew_within_seconds" bigint,
	"renew_by" timestamp with time zone,
	"status" text NOT NULL,
	"starts_at" timestamp with time zone NOT NULL,
	"ends_at" timestamp with time zone,
	"ready_at" timestamp with time zone NOT NULL,
	"active_since" timestamp with time zone,
	"degraded" boolean NOT NULL,
	"reservations" jsonb NOT NULL,
	"hold_until" timestamp with time zone,
	"warn_before_seconds" bigint NOT NULL,
	"warned_end" timestamp with time zone,
	"overrides_limits" boolean NOT NULL,
	"resized_at" timestamp with time zone,
	"is_confirming" boolean NOT NULL,
	"failures" jsonb NOT NULL,
	"lend_idle" boolean NOT NULL,
	"is_busy" boolean NOT NULL,
	"lent_until" timestamp with time zone,
	"release_if_idle_seconds" bigint,
	"idle_since" timestamp with time zone,
	"idle_warned_at" timestamp with time zone,
	"series" text COLLATE "C",
	"blazar" jsonb
);
--> statement-breakpoint
CREATE TABLE "series" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"serial" bigint NOT NULL,
	"name" text COLLATE "C",
	"labels" jsonb NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"user_name" text COLLATE "C",
	"by_program" boolean NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"status" text NOT NULL,
	"repeat" text NOT NULL,
	"time_zone" text NOT NULL,
	"booked" bigint NOT NULL,
	"skipped" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "log_offsets" (
	"grant_id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"job" text COLLATE "C" NOT NULL,
	"reached" bigint NOT NULL,
	"time" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "log_pieces" (
	"job" text COLLATE "C" NOT NULL,
	"position" bigint NOT NULL,
	"number" bigint NOT NULL,
	"bytes" bigint NOT NULL,
	"provider" text COLLATE "C" NOT NULL,
	"copy" bigint NOT NULL,
	"run" bigint NOT NULL,
	"time" timestamp with time zone NOT NULL,
	"text" text NOT NULL,
	CONSTRAINT "log_pieces_job_position_pk" PRIMARY KEY("job","position")
);
--> statement-breakpoint
CREATE TABLE "changes" (
	"seq" bigint PRIMARY KEY NOT NULL,
	"commit_id" uuid NOT NULL,
	"time" timestamp with time zone NOT NULL,
	"actor" text NOT NULL,
	"event" text,
	"kind" text NOT NULL,
	"project" text COLLATE "C",
	"removed" boolean NOT NULL,
	"record" jsonb NOT NULL,
	"vacated" jsonb
);
--> statement-breakpoint
CREATE TABLE "head" (
	"single" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"seq" bigint DEFAULT 0 NOT NULL,
	"commit_id" uuid,
	"time" timestamp with time zone DEFAULT 'epoch' NOT NULL,
	CONSTRAINT "head_has_one_row" CHECK (single)
);
--> statement-breakpoint
CREATE TABLE "idempotency_keys" (
	"key" text COLLATE "C" PRIMARY KEY NOT NULL,
	"fingerprint" text NOT NULL,
	"reply" text NOT NULL,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "invites" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"hash" text NOT NULL,
	"user_name" text COLLATE "C" NOT NULL,
	"is_for_new_user" boolean NOT NULL,
	"projects" jsonb NOT NULL,
	"admin" boolean NOT NULL,
	"login" text,
	"invited_by" text NOT NULL,
	"inviter_user" text COLLATE "C",
	"inviter_token" text COLLATE "C",
	"created_at" timestamp with time zone NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "projects" (
	"name" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"limits" jsonb NOT NULL,
	"turns" jsonb
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"hash" text NOT NULL,
	"name" text,
	"user_name" text COLLATE "C",
	"project" text COLLATE "C",
	"role" text,
	"driver" text COLLATE "C",
	"created_at" timestamp with time zone NOT NULL,
	"expires_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "users" (
	"name" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"projects" jsonb NOT NULL,
	"admin" boolean NOT NULL,
	"email" text,
	"login" text,
	"ssh_keys" jsonb NOT NULL,
	"disabled" boolean NOT NULL,
	"identity" jsonb
);
--> statement-breakpoint
CREATE TABLE "cleanings" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"allocation" jsonb NOT NULL,
	"lent" boolean NOT NULL,
	"starts_at" timestamp with time zone NOT NULL,
	"ends_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "maintenance" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"name" text,
	"selector" text NOT NULL,
	"providers" jsonb NOT NULL,
	"starts_at" timestamp with time zone NOT NULL,
	"ends_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "properties" (
	"name" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"is_private" boolean NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"updated_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "providers" (
	"name" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"serial" bigint NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"updated_at" timestamp with time zone,
	"kind" text NOT NULL,
	"status" text NOT NULL,
	"resources" jsonb NOT NULL,
	"labels" jsonb NOT NULL,
	"cleaning_seconds" bigint NOT NULL,
	"reclaim_margin_seconds" bigint NOT NULL,
	"items" jsonb NOT NULL,
	"down_items" jsonb NOT NULL,
	"numa" jsonb NOT NULL,
	"attached_to" text,
	"owner" text COLLATE "C",
	"open_within_seconds" bigint NOT NULL,
	"driver" text COLLATE "C",
	"confirm_within_seconds" bigint NOT NULL,
	"driver_labels" jsonb NOT NULL,
	"is_draining" boolean NOT NULL,
	"is_unreachable" boolean NOT NULL,
	"blazar" jsonb
);
--> statement-breakpoint
CREATE TABLE "stints" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"serial" bigint NOT NULL,
	"kind" text NOT NULL,
	"holder" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"user_name" text COLLATE "C",
	"starts_at" timestamp with time zone NOT NULL,
	"ends_at" timestamp with time zone,
	"amounts" jsonb NOT NULL,
	"allocations" jsonb NOT NULL,
	"keep_until" timestamp with time zone
);
--> statement-breakpoint
CREATE INDEX "jobs_in_order" ON "jobs" USING btree ("serial");--> statement-breakpoint
CREATE INDEX "jobs_by_project" ON "jobs" USING btree ("project","serial");--> statement-breakpoint
CREATE INDEX "jobs_by_name" ON "jobs" USING btree ("name") WHERE name is not null;--> statement-breakpoint
CREATE INDEX "jobs_by_lease" ON "jobs" USING btree ("lease","serial") WHERE lease is not null;--> statement-breakpoint
CREATE INDEX "jobs_unfinished" ON "jobs" USING btree ("serial") WHERE status in ('queued', 'running', 'reclaiming', 'shelved');--> statement-breakpoint
CREATE INDEX "leases_in_order" ON "leases" USING btree ("serial");--> statement-breakpoint
CREATE INDEX "leases_by_project" ON "leases" USING btree ("project","serial");--> statement-breakpoint
CREATE INDEX "leases_by_name" ON "leases" USING btree ("name") WHERE name is not null;--> statement-breakpoint
CREATE INDEX "leases_by_series" ON "leases" USING btree ("series","serial") WHERE series is not null;--> statement-breakpoint
CREATE INDEX "leases_unfinished" ON "leases" USING btree ("serial") WHERE status in ('held', 'pending', 'starting', 'active', 'ending');--> statement-breakpoint
CREATE INDEX "series_in_order" ON "series" USING btree ("serial");--> statement-breakpoint
CREATE INDEX "series_by_project" ON "series" USING btree ("project","serial");--> statement-breakpoint
CREATE INDEX "series_unfinished" ON "series" USING btree ("serial") WHERE status in ('ongoing');--> statement-breakpoint
CREATE INDEX "log_offsets_by_age" ON "log_offsets" USING btree ("time");--> statement-breakpoint
CREATE INDEX "log_pieces_by_age" ON "log_pieces" USING btree ("time");--> statement-breakpoint
CREATE INDEX "idempotency_keys_by_age" ON "idempotency_keys" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "stints_by_end" ON "stints" USING btree ("ends_at");--> statement-breakpoint
CREATE INDEX "stints_kept" ON "stints" USING btree ("serial") WHERE (keep_until is not null or ends_at is null);--> statement-breakpoint
CREATE VIEW "public"."allocations" AS (
  select 'lease' as kind, id, project, status, starts_at, ends_at, reservation ->> 'id' as reservation,
    allocation ->> 'provider' as provider, (allocation -> 'copy')::integer as copy,
    allocation ->> 'role' as role, allocation -> 'resources' as resources,
    allocation -> 'items' as items, allocation -> 'numa' as numa, allocation ? 'whole' as whole,
    allocation ? 'broken' as broken, allocation ? 'awaited' as awaited
  from leases, jsonb_array_elements(reservations) as reservation,
    jsonb_array_elements(reservation -> 'allocations') as allocation
  union all
  select 'job', id, project, status, to_timestamp((run ->> 'start')::float8),
    to_timestamp((run ->> 'deadline')::float8), null,
    allocation ->> 'provider' as provider, (allocation -> 'copy')::integer as copy,
    allocation ->> 'role' as role, allocation -> 'resources' as resources,
    allocation -> 'items' as items, allocation -> 'numa' as numa, allocation ? 'whole' as whole,
    allocation ? 'broken' as broken, allocation ? 'awaited' as awaited
  from jobs, jsonb_array_elements(run -> 'allocations') as allocation
);