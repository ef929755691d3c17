CREATE TABLE "uploads" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"owner" text COLLATE "C" NOT NULL,
	"bytes" bigint NOT NULL,
	"time" timestamp with time zone NOT NULL,
	"data" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "projects" ADD COLUMN "login" text;--> statement-breakpoint
CREATE INDEX "uploads_by_owner" ON "uploads" USING btree ("owner");