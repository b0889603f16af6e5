# The command line as an image:
#   docker build -t catbird .
#   docker run -e DATABASE_URL -v ./config.yaml:/app/config.yaml:ro catbird run
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /build
COPY pom.xml LICENSE ./
COPY .mvn .mvn
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 \
    mvn -q -B package -Dmaven.test.skip=true && mv target/catbird-*-cli.jar catbird.jar

FROM eclipse-temurin:21-jre
COPY --from=build /build/catbird.jar /opt/catbird/catbird.jar
COPY --chmod=755 deploy/catbird /usr/local/bin/catbird
WORKDIR /app
ENV LC_ALL=C.UTF-8
USER 10001:10001
EXPOSE 9090
ENTRYPOINT ["catbird"]
CMD ["--help"]
